"""The Dash app: pages, callbacks, routes and the cache."""
