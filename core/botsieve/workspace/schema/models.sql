-- A model's own files are in models/<model_id>/.
CREATE TABLE models (model_id VARCHAR NOT NULL, subject VARCHAR NOT NULL, card JSON NOT NULL);

-- The newest entry for a subject names its active model.
CREATE TABLE activations (
    activation_id INTEGER NOT NULL,
    subject VARCHAR NOT NULL,
    model_id VARCHAR NOT NULL
);

-- A threshold that a person has set, in place of the one on the model's card.
CREATE TABLE thresholds (model_id VARCHAR NOT NULL, threshold DOUBLE NOT NULL);

-- The newest comparison of each subject's models.
CREATE TABLE comparisons (subject VARCHAR NOT NULL, comparison JSON NOT NULL);
