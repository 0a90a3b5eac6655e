"""A score at or above the model's threshold. Scoring flags these, and SHAP gives the sentences."""

from botsieve.causes.cause import BySource, Cause

CAUSE = Cause(name="model", title="Model", place=10, cases=BySource(strays="Stray high scores"))
