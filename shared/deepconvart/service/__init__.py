"""Jobs, accounts and the gallery, behind an HTTP API. The same code runs on a laptop and on AWS."""
