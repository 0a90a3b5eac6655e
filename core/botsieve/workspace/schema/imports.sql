CREATE TABLE imports (
    import_id INTEGER NOT NULL,
    table_name VARCHAR NOT NULL,
    imported_at TIMESTAMP NOT NULL,
    imported_by VARCHAR NOT NULL,
    simulated BOOLEAN NOT NULL DEFAULT false,
    report JSON,
    taken_back_at TIMESTAMP
);

CREATE VIEW live_imports AS FROM imports WHERE taken_back_at IS NULL;

-- layout.clicks, layout.requests and layout.orders are made from botsieve/columns/tables.py.

-- In these two, `time` is that of the import.
CREATE TABLE layout.rejected_rows (
    import_id INTEGER,
    time TIMESTAMP,
    file VARCHAR,
    line BIGINT,
    cause VARCHAR,
    text VARCHAR
);

-- The labels that an import gave to rows of earlier imports, so that it can be taken back.
CREATE TABLE layout.label_changes (
    import_id INTEGER,
    time TIMESTAMP,
    id VARCHAR,
    previous_label TINYINT
);

CREATE TABLE column_mappings (
    table_name VARCHAR NOT NULL,
    header VARCHAR NOT NULL,  -- the column names, normalised and sorted
    mapping JSON NOT NULL
);

-- The keys that each import wrote in the clicks' column `own`.
CREATE TABLE own_columns (import_id INTEGER NOT NULL, name VARCHAR NOT NULL);
