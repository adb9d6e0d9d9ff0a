-- On which day of the report's time zone does the column "time" fall, and is it from the split on?
strftime(time + to_seconds(($offsets::BIGINT[])[1 + len(list_filter($changes::BIGINT[], lambda change: change <= epoch(time)))]), '%Y-%m-%d') AS day,
time >= $split::TIMESTAMP AS late
