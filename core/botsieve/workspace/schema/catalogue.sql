-- The files in this folder are the stored format. All times are UTC.
-- A table in the schema `layout` stays empty: it gives the columns of a bulk table, whose rows are
-- in the Parquet files listed in `parts`.

CREATE TABLE format (version INTEGER NOT NULL);

CREATE TABLE parts (
    path VARCHAR NOT NULL,
    table_name VARCHAR NOT NULL,
    month VARCHAR NOT NULL,
    rows BIGINT NOT NULL,
    first_time TIMESTAMP,
    last_time TIMESTAMP,
    tag VARCHAR NOT NULL
);

-- Of each file in `parts`, and each file of a model.
CREATE TABLE checksums (path VARCHAR NOT NULL, size BIGINT NOT NULL, crc BIGINT NOT NULL);

CREATE TABLE settings (section VARCHAR NOT NULL, value JSON NOT NULL);

CREATE TABLE audit (
    entry_id INTEGER NOT NULL,
    time TIMESTAMP NOT NULL,
    actor VARCHAR NOT NULL,
    action VARCHAR NOT NULL,
    summary VARCHAR NOT NULL
);
