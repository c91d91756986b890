"""The dashboard's tools: rebuilding, exporting, evaluating, and choosing or previewing an algorithm."""
