-- One row for each user and week, filed under the month of the week's Monday.
CREATE TABLE layout.user_scores (
    user_id VARCHAR,
    period_start DATE,  -- Monday, in the workspace's time zone
    score FLOAT,
    flagged BOOLEAN,
    pattern VARCHAR,  -- the named pattern that fits, if any
    top_reason VARCHAR,  -- a sentence, for flagged weeks
    model_id VARCHAR,
    requests INTEGER,
    ip VARCHAR,  -- the address most used
    country VARCHAR,
    lat DOUBLE,  -- the middle of the week's trail
    lon DOUBLE,
    features FLOAT[],  -- the values that gave the score, in the order of the model's card
    own_score FLOAT,  -- of the week by itself; `score` may be that of a group or a stretch
    group_id VARCHAR,  -- the flagged group that the user is one id of
    stretch TIMESTAMP[],  -- the times of the requests that make a crawl inside the week, in order
    allowance FLOAT  -- where the score is a stretch's: the log-odds taken off for its being picked
);
