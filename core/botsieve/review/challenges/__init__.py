"""The label loop: send users to a CAPTCHA, learn from the results, and compare two models."""
