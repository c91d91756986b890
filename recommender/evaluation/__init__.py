"""The evaluation lab: `runner.evaluate(data, plan)` gives `Results`, which `terminal` and `html` show."""
