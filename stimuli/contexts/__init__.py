"""Ads where people meet them: in a feed, a video player or a saved page."""
