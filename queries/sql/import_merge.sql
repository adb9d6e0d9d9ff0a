-- Which of the staged files, threads and audit rows does the store take?
INSERT INTO store.files FROM staged.files WHERE file_id NOT IN (FROM outgrown);
INSERT INTO store.threads FROM staged.threads WHERE file_id NOT IN (FROM outgrown);
INSERT INTO store.damage FROM staged.damage WHERE file_id NOT IN (FROM outgrown);
INSERT INTO store.audit_rows FROM staged.audit_rows;
INSERT INTO store.audit_logs SELECT DISTINCT ON (path) * FROM staged.audit_logs ANTI JOIN store.audit_logs USING (path)
