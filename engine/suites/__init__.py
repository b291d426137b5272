"""Recorded cases and exported suites, which judge a port without the legacy code."""
