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

CREATE TABLE layout.clicks (
    click_id VARCHAR,
    time TIMESTAMP,
    ip VARCHAR,
    user_id VARCHAR,
    store_id VARCHAR,
    store_name VARCHAR,
    product_id VARCHAR,
    product_name VARCHAR,
    offer_id VARCHAR,
    category_id VARCHAR,
    category_name VARCHAR,
    top_category_id VARCHAR,
    top_category_name VARCHAR,
    price DECIMAL(18, 6),
    url VARCHAR,
    user_agent VARCHAR,
    crawler VARCHAR,  -- the crawler that the user agent names, if any
    asn BIGINT,
    host VARCHAR,  -- who runs the network
    range VARCHAR,
    country VARCHAR,
    hosting BOOLEAN,  -- whether the network is a data centre's
    label TINYINT,  -- 1: spam, removed before the import; 0: ham; NULL: unknown or unreviewed
    import_id INTEGER
);

CREATE TABLE layout.requests (
    request_id VARCHAR,
    time TIMESTAMP,
    user_id VARCHAR,  -- the address, where the log names no user
    ip VARCHAR,
    url VARCHAR,
    method VARCHAR,
    status SMALLINT,
    request_type VARCHAR,
    action VARCHAR,
    topic VARCHAR,  -- the site's section, or the place's category
    lat DOUBLE,
    lon DOUBLE,
    place_lat DOUBLE,
    place_lon DOUBLE,
    place_id VARCHAR,
    params STRUCT(key VARCHAR, value VARCHAR)[],
    referrer VARCHAR,
    user_agent VARCHAR,
    crawler VARCHAR,
    asn BIGINT,
    host VARCHAR,
    range VARCHAR,
    country VARCHAR,
    hosting BOOLEAN,
    label TINYINT,
    import_id INTEGER
);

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
