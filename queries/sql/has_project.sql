-- Did any session start in one of these folders?
SELECT count(*) > 0 FROM threads WHERE agent_id = '' AND list_contains($folders::VARCHAR[], project)
