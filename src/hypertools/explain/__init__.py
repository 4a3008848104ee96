"""Why a page got its class, in plain words."""
