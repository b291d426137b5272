"""The end of a run: counts, coverage, problems and warnings, summed up for the verdict."""
