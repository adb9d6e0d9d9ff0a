-- Which threads do the questions that follow ask about?
CREATE OR REPLACE TEMP TABLE wanted AS SELECT unnest($threads::BIGINT[]) AS thread_id
