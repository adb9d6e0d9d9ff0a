-- Which tools, skills and plugins do the sessions in scope use?
SELECT DISTINCT tool FROM calls SEMI JOIN scope USING (thread_id)
UNION
SELECT coalesce(args ->> 'skill', '') FROM (FROM calls WHERE tool = 'Skill' AND json_valid(args)) SEMI JOIN scope USING (thread_id)
UNION
SELECT unnest(string_split(plugins, ' ')) FROM threads SEMI JOIN scope USING (thread_id)
