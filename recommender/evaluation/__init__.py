"""The evaluation lab: `runner.evaluate(data, plan)` gives `Results`, which `report` and `html` present."""
