-- Which calls did the wanted threads make, and what came back?
WITH made AS NOT MATERIALIZED (FROM calls SEMI JOIN ({wanted}) USING (thread_id))
FROM ({exchanges})
