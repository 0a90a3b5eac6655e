CREATE TABLE layout.click_scores (
    click_id VARCHAR,
    time TIMESTAMP,
    score FLOAT,
    model_id VARCHAR,
    provisional BOOLEAN  -- its windows reach past the newest click
);

-- One row for each click and cause. It repeats what cases are built from, so that the queue never
-- has to read the month's other clicks.
CREATE TABLE layout.click_flags (
    click_id VARCHAR,
    time TIMESTAMP,
    cause VARCHAR,  -- the name of one of the causes in causes/
    finding_id VARCHAR,  -- shared by the clicks of one spike or patient source
    evidence VARCHAR,  -- a sentence, for every cause but the model
    score FLOAT,
    model_id VARCHAR,
    ip VARCHAR,
    user_id VARCHAR,
    user_agent VARCHAR,
    store_id VARCHAR,
    store_name VARCHAR,
    category_id VARCHAR,
    price DECIMAL(18, 6),
    asn BIGINT,
    host VARCHAR,
    range VARCHAR,
    country VARCHAR,
    label TINYINT
);

-- The values that gave flagged clicks their scores, which spares an explanation the month's other
-- clicks. A click that is not here has its values worked out again.
CREATE TABLE layout.click_values (
    click_id VARCHAR,
    time TIMESTAMP,
    features BLOB  -- little-endian 32-bit floats, in the order of the model's card
);
