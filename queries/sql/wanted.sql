-- Which threads does the query that includes this one ask about?
SELECT unnest($threads::BIGINT[]) AS thread_id
