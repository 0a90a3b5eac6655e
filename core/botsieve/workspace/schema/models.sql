-- A model's own files are in models/<model_id>/.
CREATE TABLE models (model_id VARCHAR NOT NULL, subject VARCHAR NOT NULL, card JSON NOT NULL);

-- The newest entry for a subject names its active model.
CREATE TABLE activations (
    activation_id INTEGER NOT NULL,
    subject VARCHAR NOT NULL,
    model_id VARCHAR NOT NULL
);
