"""First-Order Hubs: refining scores with a site's own links."""
