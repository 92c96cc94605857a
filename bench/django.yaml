# The brief that both tools get in speed.py. Django has all but the last two.
features:
  - id: paginator
    description: Add a `Paginator` class that splits a query set into pages and validates the page number
  - id: password-hashing
    description: Hash passwords with PBKDF2, Argon2 or bcrypt, and upgrade an old hash at login
  - id: password-validators
    description: Reject passwords that are too short, too common or entirely numeric
  - id: login-view
    description: Add `LoginView` and `LogoutView` in django/contrib/auth/views.py
  - id: password-reset
    description: Send a password reset email with a one-time token
  - id: permissions
    description: Add the `login_required` and `permission_required` decorators
  - id: csrf
    description: Protect POST forms with CSRF middleware that checks the token and the Origin header
  - id: security-headers
    description: Set the HSTS and referrer policy headers in `SecurityMiddleware`
  - id: gzip
    description: Compress responses with gzip when the client accepts it
  - id: sessions
    description: Store sessions in the database, the cache or signed cookies
  - id: signing
    description: Sign values with a timestamp so that they expire
  - id: redis-cache
    description: Add a Redis cache backend in django/core/cache/backends/redis.py
  - id: cache-page
    description: Cache a whole view with the `cache_page` decorator
  - id: smtp
    description: Send email through an SMTP backend, with TLS and attachments
  - id: uploads
    description: Stream large file uploads to a temporary file
  - id: makemigrations
    description: Add a `makemigrations` command that detects changes to models
  - id: squash
    description: Squash several migrations into one and optimise their operations
  - id: fixtures
    description: Dump and load fixtures as JSON, XML or YAML
  - id: bulk-create
    description: Implement `bulk_create` and `bulk_update` on `QuerySet`
  - id: transactions
    description: Support nested atomic transactions with savepoints
  - id: json-field
    description: Add a `JSONField` with key lookups
  - id: full-text
    description: Add PostgreSQL full-text search with ranking
  - id: model-forms
    description: Generate a form from a model, with validation of unique fields
  - id: admin-filters
    description: Filter and search the admin change list
  - id: collectstatic
    description: Collect static files and give them hashed names in a manifest
  - id: sitemaps
    description: Serve an XML sitemap with an index
  - id: feeds
    description: Publish RSS and Atom feeds
  - id: locale
    description: Choose the language from the URL prefix or the Accept-Language header
  - id: graphql
    description: Expose the models through a GraphQL schema with subscriptions
  - id: webauthn
    description: Let users sign in with WebAuthn passkeys
