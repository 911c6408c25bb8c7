"""Pictures and pages: from files to pixels."""
