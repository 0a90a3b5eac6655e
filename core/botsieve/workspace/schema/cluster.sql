-- How many rows a cluster scored on each day of logs that stayed outside the workspace. A workspace
-- with any of these holds an extract: see extracts.py.
CREATE TABLE layout.log_totals (
    table_name VARCHAR,  -- clicks or requests
    time TIMESTAMP,  -- the start of a local day
    rows BIGINT
);
