-- Did any session start in one of these folders, or in one of their worktrees?
SELECT count(*) > 0 FROM (SELECT DISTINCT project FROM threads WHERE agent_id = '')
WHERE list_has_any($folders::VARCHAR[], [project, regexp_replace(project, '[/\\]\.claude[/\\]worktrees[/\\].*', '')])
