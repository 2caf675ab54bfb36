"""A warehouse's suites as one project: insitu.yml, finding and selecting suites, and telling their owners."""
