-- Which version of each audit row stays? That of the copy that was modified last.
DELETE FROM audit_rows WHERE rowid IN (
    SELECT rowid FROM audit_rows
    QUALIFY row_number() OVER (PARTITION BY key ORDER BY source_modified DESC, source, rowid DESC) > 1
);
DELETE FROM audit_rows USING forgotten f
WHERE f.origin IS NULL AND (time < f.before OR f.session_id <> '' AND f.session_id = audit_rows.session_id)
