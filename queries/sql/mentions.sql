-- Does any call in scope name a file with this word in it, or any result show it as a type?
SELECT EXISTS (FROM results SEMI JOIN scope USING (thread_id) WHERE contains(front_type, $word) OR contains(paths, $word || '_'))
    OR EXISTS (FROM calls SEMI JOIN scope USING (thread_id) WHERE contains(front_type, $word) OR contains(path, $word || '_') OR contains(command, $word || '_'))
