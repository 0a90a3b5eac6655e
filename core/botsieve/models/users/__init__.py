"""The crawler model: training, scoring and explaining users, week by week."""
