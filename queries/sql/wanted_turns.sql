-- What is known of the turns of the wanted threads? The first extractor saw no branches.
SELECT * REPLACE (coalesce(follows, turn - 1) AS follows) FROM turns SEMI JOIN ({wanted}) USING (thread_id)
