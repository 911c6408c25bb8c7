"""The lab's own saved page, with ads in its slots."""
