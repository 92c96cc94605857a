"""Ideas that tasks name in one way and code spells in others.

Each row gives the phrases of a task, then the traces of it in code. A firm idea cannot be built
without leaving one of its traces. A loose one only helps to find the work.
"""

from functools import cache

from fidelity.check.asks.ask import Term
from fidelity.code.words import stems

_FIRM = """
pagination, paging, paginated: paginate, page size, per page, next page, current page, pageable,
  offset, cursor, load more, has more, total pages, page number, skip, page limit, set page
infinite scroll: infinite, intersection observer, load more, on scroll, next page
virtual scrolling, virtual list, list virtualization: virtual, react window, virtuoso, overscan
caching, cache aside: cache, cacheable, memo, memoize, ttl, lru, stale time, redis, revalidate, swr
cache warming, cache warmup: warm, warmup, preload, prefetch, prime cache
memoization, memoized: memo, memoize, cache, computed
rate limiting, rate limiter, throttling: rate limit, rate limiter, ratelimit, throttle, slowapi,
  too many requests, 429, token bucket, governor, requests per
debounce: debounce, set timeout, deferred value, throttle
retry, backoff: retry, backoff, attempt, tenacity, reconnect, retryable
circuit breaker: circuit, breaker, resilience
optimistic update, optimistic ui: optimistic, on mutate, set query data, rollback
lazy loading: lazy, dynamic, suspense, async component, intersection observer, load children,
  load component
error boundary: error boundary, did catch, state from error, error captured, global error
error page: 404 html, 500 html, not found, handler 404, error page, errorhandler, error html
aria: aria
keyboard shortcut, keyboard navigation, hotkey: key down, keydown, keyup, key up, key press,
  keypress, hotkey, shortcut, tab index, tabindex, accel, key code, key event, keybinding, key msg
drag and drop: drag, dnd, sortable, dropzone, draggable, droppable, on drop
dark mode, dark theme: dark, theme provider, use theme
internationalization, i18n, localization: locale, translate, translation, intl, gettext, lang
audit log, audit logging, audit trail: audit
encryption, encrypt: encrypt, cipher, crypto, aes, fernet, bcrypt, hash, argon, kms, tls, ssl
webhook: webhook, web hook
websocket: websocket, web socket, socket on, socket emit, socket io, socketio, ws, wss, stomp
polling: poll, interval, every, set timeout, sleep, ticker
csrf: csrf, xsrf, same site, samesite
cors: cors, cross origin, allow origin
jwt: jwt, jsonwebtoken, jose, bearer, token
oauth: oauth, auth, oidc
two factor, 2fa, mfa: two factor, totp, otp, mfa, fa
csv: csv
pdf: pdf, reportlab, weasyprint
excel: excel, xlsx, xls, poi, workbook
backup: backup, dump, snapshot
breadcrumb: breadcrumb
tooltip: tooltip, title, popover
toast: toast, snackbar, sonner, notification, notify, message
skeleton loader, loading skeleton, skeleton loading: skeleton, pulse, shimmer
spinner: spinner, spin, loader, circular progress, activity indicator
offline: offline, service worker, on line, online, workbox, pwa
service worker, pwa, progressive web app: service worker, pwa, workbox, manifest, webmanifest
shell completion: shell complete, bash complete, autocomplete, clap complete, argcomplete,
  zsh, typer, cobra
soft delete: soft, deleted at, is deleted, is active, deleted, archived
graceful shutdown: shutdown, sigterm, sigint, lifespan, ctrl, signal
tls, ssl: tls, ssl, https, sslmode, cert, certificate, rustls
compression, gzip: compress, minify, gzip, brotli, zstd, zip, deflate
undo: undo, revert, restore
qr code: qr, qrcode
captcha: captcha, recaptcha, turnstile
sitemap: sitemap
row level security, rls: row level, rls, create policy
code splitting: lazy, dynamic, chunk, suspense, async component, code split
file watching, file watcher, hot reload: watch, watcher, watchdog, chokidar, fsnotify, inotify,
  reload, mtime
cron, scheduled job, scheduled task: cron, schedule, interval, ticker, periodic, every, beat, timer
timer, countdown: timer, countdown, interval, timeout, ticker, tick, elapsed, remaining
push notification: push, fcm, apns, notification permission, request permission
server sent events, sse: sse, event source, stream
sms: sms, twilio
password reset, forgot password: reset, forgot, recover
refresh token, token refresh: refresh, renew
account lockout, lockout: lock, lockout, block, attempt
remember me: remember
auto save, autosave: auto save, autosave, debounce, interval, set timeout, draft
autocomplete, typeahead: autocomplete, auto complete, typeahead, suggest, combobox, datalist,
  completion
clipboard: clipboard, copy
thumbnail: thumbnail, thumb, resize, preview
zoom: zoom, scale
fullscreen: fullscreen, full screen
swipe, gesture, pinch: swipe, gesture, touch, pinch, pointer, drag
geolocation: geolocation, gps, latitude, lat, location
syntax highlighting: highlight, prism, shiki, hljs, pygments, syntax, monaco, codemirror
focus trap: focus, dialog, inert
security headers: helmet, frame options, content security, nosniff, hsts, strict transport, headers
web worker: worker
timeline: timeline, history, chronological
heatmap, heat map: heatmap, heat map
watermark: watermark
bulk: bulk, batch, many, all, multiple
date range: date range, start date, end date, date from, date to, from date, since, gte, between
url parameter, url params, url state, query string: search params, query, param, location, args
local storage: local storage, localstorage, persist, async storage, storage, preferences
indexeddb, indexed db: indexeddb, indexed db, idb, dexie, localforage
email verification, verify email: verify, confirm, activate, otp
social login, single sign on, sso: sso, oauth, oidc, saml, google, github, social
file upload, image upload: upload, multipart, form data, multer, file reader, dropzone
rich text, wysiwyg: rich text, tiptap, quill, slate, lexical, prosemirror, tinymce, ckeditor,
  content editable, contenteditable, editor, markdown
markdown: markdown, md, mdx, marked, remark
carousel, slideshow: carousel, slide, swiper, embla
accordion, collapsible: accordion, collapse, expand, disclosure, toggle, is open
date picker: date picker, datepicker, calendar, day picker, type date, datetime local, flatpickr
progress bar: progress, tqdm, indicatif, percent
context menu, right click: context menu, contextmenu, right click
command palette: palette, cmdk, command
leaderboard: leaderboard, leader board, rank, high score, top
wishlist: wishlist, wish list, favorite, favourite, saved
favorites, favourites, bookmark: favorite, favourite, bookmark, star, like, saved, pin, wishlist
coupon, promo code: coupon, promo, discount, voucher
refund: refund
barcode: barcode, bar code, ean, upc, scan
recurring, recurrence: recur, recurrence, repeat, rrule, frequency, interval, cron
reminder: remind, notify, notification, alarm
recommendation: recommend, suggest, related, similar
clustering: cluster, kmeans, group
timezone, time zone: timezone, time zone, tz, utc, zone
feature flag, feature toggle: feature, flag, toggle, enabled
dead letter: dead letter, dlq
idempotency key: idempotency, idempotent
connection pool, connection pooling: pool, max open, max connections, hikari, create engine,
  prisma, mongoose, datasource
correlation id, request id: correlation, request id, trace id, req id
distributed tracing: trace, tracing, span, otel, opentelemetry, jaeger, zipkin, sleuth
log rotation: rotate, rolling, lumberjack, max size, maxsize, max bytes, max files
dry run: dry, preview, simulate
checksum: checksum, hash, sha, md, crc, digest
fuzzy search, fuzzy matching: fuzzy, fuse, fuzz, levenshtein, similarity, trgm, difflib, distance
full text search: full text, fulltext, fts, tsvector, tsquery, elasticsearch, meilisearch, lunr,
  text index, text search, like, ilike, icontains, contains
sanitization, sanitize: sanitize, sanitise, escape, purify, bleach, strip, clean, xss, trim, mask
content security policy, csp: csp, content security, helmet
reduced motion: reduced motion, reduce motion, motion reduce, motion safe
high contrast: contrast
skip link: skip
print styles, printing: print
text to speech, speech recognition, voice input: speech, tts, voice, whisper, speak
ocr: ocr, tesseract, vision, textract, recognize
sound effect: sound, audio, play, beep
haptic, vibration: haptic, vibrate
confetti: confetti, particle, celebrate
open graph: open graph, og
structured data, json ld: ld json, json ld, schema org, structured data
system tray: tray
auto update: updater, auto update, check for updates
onboarding: onboard, tour, tutorial, welcome, wizard, intro, getting started
multi tenancy, multi tenant: tenant, organization, org, workspace
gdpr: gdpr, consent, privacy, anonymize, erase, retention
ab testing: experiment, variant, ab test
cdn: cdn, cloudfront, cloudflare, cloudinary, fastly, asset prefix
streak: streak
cookie: cookie
latex: latex, katex, mathjax
"""

_LOOSE = """
authentication: auth, login, sign in, jwt
authorization, rbac, access control: authorize, permission, role, forbidden
login, log in, sign in: login, sign in, signin, authenticate
logout, log out, sign out: logout, sign out, signout
registration, sign up, signup: register, sign up, signup
create, creation, new: create, add, new, insert, post, save, register
update, edit, editing, modification: update, edit, put, patch, modify, rename
delete, deletion, removal, remove: delete, remove, destroy, drop, del
list, listing: list, all, fetch, find, load, get, map
fetch, retrieval, retrieve, read: fetch, get, load, select, query, find, read, retrieve
persistence, persist, storage, store: persist, save, storage, store, commit, insert, repository
validation, validate: valid, validator, schema, invalid, required, raise, check, verify
error: error, exception, catch, except, err, raise, fail
search: search, query, filter, find, like
filter: filter, where, query
sort, ordering: sort, order
responsive, rwd, mobile, breakpoint, tablet: responsive, media, sm, md, lg, viewport,
  breakpoint, mobile
styling, style, visual: style, class name, css, class, color
animation, transition: animate, transition, motion, keyframes
confirmation: confirm
struct tag: struct
message: message, print, echo, toast, alert
redirect: redirect, location href, location assign, location replace, navigate, router push
dialog, modal, popup: dialog, modal, confirm, popup, overlay, drawer, sheet
notification, alert: notification, notify, alert, toast
chart, graph, visualization: chart, graph, plot, recharts, echarts, canvas
database: database, db, sql, prisma, session, repository
connection: connect, engine, pool, client
migration: migrate, alembic, create table, flyway
configuration, settings: config, settings, env, properties, options
environment variable: env, environ, getenv, dotenv
email, mail: email, mail, smtp
health check: health, healthz, ping, ready
monitoring, metrics: monitor, metric, prometheus, telemetry, health
empty state: empty, length
loading state, loading indicator: loading, pending, spinner
navigation: nav, link, router, menu, href
routing: route, router, urlpatterns, path
security: security, secure, helmet, csrf, auth
ci, cd, pipeline, github actions: jobs, pipeline, workflow, stages
linting, lint, linter: lint, eslint, ruff, flake, clippy, golangci, biome, checkstyle, pylint
execution: execute, exec, run, subprocess, spawn
formatting: format, ruff, biome, prettier, black, fmt, rustfmt, gofmt
container, containerization, docker: docker, dockerfile, container, compose
hierarchy, hierarchical, tree: hierarchy, parent, children, tree, ancestor
relationship, relation: relation, foreign key, references, many to, belongs to
timestamp: timestamp, created at, updated at, time, date
calculation, calculate, compute: calculate, compute, sum, total
generation, generate: generate, create, build, make, gen, new
detection, detect: detect, check, is, find, scan
tracking, track: track, record, update, progress, status
cli, command line: cli, argparse, click, typer, commander, cobra, clap, argv, command
argument: arg, argv
flag: flag, option, argument, arg
parallel, concurrent: parallel, concurrent, gather, spawn, thread, promise all, goroutine,
  wait group
serialization: serialize, json, stringify, marshal, serde, dump
accessibility: aria, accessibility, alt
real time, realtime, live update: realtime, real time, socket, sse, event source, subscribe, poll,
  interval, stream, live, on change
failover: failover, fallback, fall back
recovery, recover: recover, restore, retry, fallback, resume, reconnect
protection, protected, guard: protect, guard, require auth, auth, private, middleware
closing, close, dismiss, dismissal: close, dismiss, dispose, shutdown, disconnect
hide, hidden: hide, hidden, visible, show
selector, picker, dropdown: select, picker, dropdown, option, combobox, choose
badge, chip: badge, chip, pill, tag
flexbox: flex
sql: sql, create table, select, insert
deployment: deploy, dockerfile, compose, vercel, netlify, kubernetes, procfile
percentage: percent, percentage, pct, ratio
malformed: invalid, valid, malformed
nlp, natural language: nlp, natural, intent, parse, pattern, llm, prompt
homepage, home page, landing page: home, landing, index, hero
categorization, classification: category, classify, kind, type
comparison, compare: compare, comparison, diff
deduplication, duplicate: dedup, dedupe, duplicate, unique, distinct, seen, exists
expiration, expiry, expired: expire, expiry, ttl, max age, exp
password hashing: hash, bcrypt, argon, scrypt, pbkdf, password encoder, set password
deserialization: deserialize, parse, unmarshal, loads, decode, from json
recalculate: calculate, recalculate, recompute, compute, update
conversion, convert: convert, transform, parse
transaction: transaction, tx, atomic, commit, transactional
seed: seed, fixture, initializer, populate
status code: status
exit code: exit
statistics, analytics: statistics, analytics, metric, summary, count
ranking, rank: rank, leaderboard, sort, score
typography: font, typography, text
spacing: space, gap, padding, margin
desktop: desktop, lg, xl, min width
case insensitive: lower, ilike, icontains, iexact, ignore case, insensitive, upper, nocase
trim, whitespace: trim, strip, whitespace
credential, secret: credential, secret, password, token, key
scheduling, scheduler: schedule, cron, interval, timer
background job, background task: background, worker, job, queue, celery, spawn, task
sidebar: sidebar, side bar, aside, drawer, side nav, sidenav, sider
header, navbar: header, nav, app bar, top bar
dashboard: dashboard, overview
summary: summary, summarize, overview, total
preference: preference, pref, settings
cancellation, cancel: cancel, abort
timeout: timeout, deadline, abort, time out
logging, logs: log, tracing, slog, winston, pino, structlog, console
development server, dev server: dev, serve, start, runserver, uvicorn, nodemon
live reload: reload, watch, serve, hmr, dev, nodemon
switching, toggle: switch, toggle
shadcn: shadcn, radix, class variance, cva
"""

# Libraries and services: the name in a task, then what an import or a call of it looks like.
_LIBRARIES = """
zod; yup; joi; redux; zustand; pinia; mobx; jotai; axios; prisma; drizzle; sequelize; mongoose;
typeorm; knex; stripe; paypal; twilio; sendgrid; nodemailer; sentry; firebase; supabase; recharts;
echarts; formik; radix; helmet; multer; passport; winston; pino; bullmq; celery; alembic; pydantic;
sqlalchemy; sqlmodel; slowapi; structlog; loguru; httpx; reportlab; pandas; langchain; typer; htmx;
cobra; viper; gorm; clap; tokio; serde; sqlx; axum; kafka; elasticsearch; prometheus; graphql; grpc;
bcrypt; argon2; chatkit; leaflet; mapbox; storybook; husky; prettier; eslint; gunicorn; nginx;
terraform; playwright; cypress; detox; vitest; jest; pytest; grafana; jaeger; zipkin; keycloak;
minio; datadog; posthog; mixpanel; algolia; meilisearch; razorpay; cloudinary; mailgun; pusher;
clerk; monaco; codemirror; tiptap; plotly; matplotlib; dexie; puppeteer; selenium; tesseract;
ffmpeg; ollama; pinecone; qdrant; weaviate; faiss; pgvector; flyway; liquibase; lombok; mapstruct;
resilience4j; eureka; consul; traefik; istio; ansible; commitlint; logstash; kibana;
hashicorp vault: vault; google analytics: gtag, analytics, ga; bootstrap css: bootstrap;
redis: redis, ioredis, upstash; rabbitmq: rabbit, rabbitmq, amqp, amqplib, pika;
react query, tanstack query: react query, use query, query client;
react hook form: hook form, use form; framer motion: framer, motion div, motion react;
socket io: socket, socketio; tailwind: tailwind, tailwindcss, class;
opentelemetry: opentelemetry, open telemetry, otel;
swagger, openapi: swagger, openapi, open api, fast api, springdoc, utoipa;
kubernetes, kubernetes manifest: api version, kubernetes, helm, kustomize
"""


def _rows(table: str, **traits: bool) -> dict[tuple[str, ...], Term]:
    found = {}
    for row in table.replace("\n  ", " ").replace(";", "\n").split("\n"):
        phrases, _, traces = (
            [phrase.strip() for phrase in part.split(",") if phrase.strip()]
            for part in row.partition(":")
        )
        for phrase in phrases:
            spellings = dict.fromkeys(map(stems, [phrase, *traces]))
            found[stems(phrase)] = Term(phrase, tuple(spellings), **traits)
    return found


@cache
def concepts() -> dict[tuple[str, ...], Term]:
    """By the stems of the phrase that names them."""
    return _rows(_LOOSE) | _rows(_FIRM, firm=True) | _rows(_LIBRARIES, firm=True, library=True)
