"""The files that tools and frameworks load by their name alone, with all that they export."""

import re
from functools import cache

from fidelity.code.languages.javascript.packages import Package

# Each pattern matches the whole of a path in the package, without its last extension.
_EVERYWHERE = (
    r"(?:.*/)?(?:\.\w+rc|[gG](?:ulp|runt)file|knexfile|plopfile|sw|[\w-]*service-?[wW]orker|[\w-]+-sw)"
    r"|(?!(?:.*/)?src/)(?:[^/]+\.conf(?:ig)?(?:\.\w+)?|webpack\.\w+)|.*\.d"
    r"|(?:.*/)?(?:vite|vitest|webpack|rollup|jest|playwright|tailwind|postcss|eslint|babel|next"
    r"|nuxt|astro|svelte|drizzle|metro|cypress|payload)\.config"
    r"|(?:.*/)?(?:(?:\w+[-_])?migrations?|seeds|seeders)/.*"
    r"|(?:.*/)?(?:prisma|db|database)/seed|turbo/generators/config"
    r"|(?:.*/)?(?:netlify/(?:edge-)?functions|supabase/functions|lambdas?)/(?:[^_/][^/]*/)?[^/]+"
    r"|(?:src/)?(?:lambda|handler)|functions/(?!src/|lib/)[^_].*|\.[\w-]+/.*"
)
_NEXT_APP = (
    r"(?:.*/)?app/(?:[^_/][^/]*/)*(?:page|layout|route|loading|error|template|default|not-found"
    r"|global-error|global-not-found|forbidden|unauthorized|sitemap|robots|manifest"
    r"|(?:apple-)?icon|(?:opengraph|twitter)-image)"
)
_BY_DEPENDENCY = {
    "next": rf"{_NEXT_APP}|(?:src/)?(?:pages/.*|middleware|proxy|instrumentation(?:-client)?"
    r"|mdx-components)",
    "next-intl": r"(?:src/)?i18n(?:/request)?",
    "nuxt": r"(?:src/|app/)?(?:app|error|app\.config|router\.options"
    r"|(?:pages|layouts|middleware|plugins|modules|store|components/(?:content|global))/.*)"
    r"|server/(?:api|routes|middleware|plugins|tasks)/.*",
    "nitropack nitro": r"(?:server/|src/)?(?:error|(?:api|routes|middleware|plugins|tasks)/.*)",
    "@remix-run/ @react-router/dev": r"(?:app|src)/(?:root|routes|entry\.\w+|routes/.*)",
    "@tanstack/router-plugin @tanstack/react-start @solidjs/start @builder.io/qwik-city "
    "@tanstack/router-vite-plugin @tanstack/router-cli honox "
    "unplugin-vue-router vite-plugin-pages": r"(?:src|app)/(?:router|(?:routes|pages)/.*)",
    "@sveltejs/kit": r"src/(?:routes/(?:.*/)?\+[^/]*|hooks(?:\.\w+)?|params/.*)",
    "astro": r"src/(?:pages/.*|middleware(?:/index)?|content[./]config|actions/index)",
    "gatsby": r"gatsby-\w+|src/(?:pages|templates|api)/.*",
    "@docusaurus/": r"sidebars|src/(?:pages|theme)/.*",
    "expo-router": r"(?:src/)?app/.*",
    "expo": r"App",
    "@dcloudio/": r"(?:src/)?(?:App|main|pages[\w-]*/(?!.*components/).*)",
    "@tarojs/": r"src/(?:app|app\.config|pages/(?!.*components/).*)",
    "electron": r"(?:.*/)?(?:(?:main|preload)(?:/index)?|background)",
    "wxt plasmo": r"(?:src/)?(?:(?:entrypoints|contents|tabs)/.*|background|content|popup|options)",
    "@oclif/": r"(?:src/)?(?:commands|hooks)/.*",
    "pastel": r"(?:src/|source/)?commands/.*",
    "convex": r"convex/.*",
    "@strapi/": r"(?:src|config)/.*",
    "@azure/functions": r"src/functions/.*",
    "vite-plugin-vue-layouts vite-plugin-vue-layouts-next": r"src/layouts/.*",
    "vite @vercel/": r"middleware",
    "vike": r"(?:.*/)?\+[^/]*",
    "quasar": r"src/(?:App|boot/.*|(?:router|stores?)/index)",
    "@umijs/ umi": r"config/.*|src/(?:app|access|(?:pages|layouts|models)/(?!.*components/).*)",
    "@hotwired/stimulus": r".*[-_]controller",
    "ember-source egg sails": r"(?:app|api|config)/.*",
    "@adonisjs/core": r"adonisrc|(?:commands|config|start)/.*",
    "@medusajs/": r"medusa-config|src/(?:api|admin|jobs|links|modules|subscribers|workflows)/.*",
    "tsoa": r".*[cC]ontroller",
    "@trigger.dev/": r"(?:src/)?trigger/.*",
    "mastra": r"src/mastra/index",
    "@raycast/api": r"src/(?:tools/)?[^/]+",
    "@11ty/": r"(?:.*/)?_data/.*|.*\.11ty(?:data)?",
    "hardhat": r"(?:deploy|ignition|tasks)/.*",
}
# Vercel serves the files of `api/`.
_SERVERLESS = r"api/(?:[^_/][^/]*/)*[^_/][^/]*"


def is_loaded(package: Package, path: str, *, serverless: bool) -> bool:
    stem = package.relative(path).rpartition(".")[0]
    return _pattern(package.needs, serverless).fullmatch(stem) is not None


@cache
def _pattern(needs: frozenset[str], serverless: bool) -> re.Pattern[str]:
    package = Package("", needs=needs)
    parts = [files for names, files in _BY_DEPENDENCY.items() if package.uses(*names.split())]
    parts += [_SERVERLESS] if serverless else []
    return re.compile("|".join([_EVERYWHERE, *(parts if needs else [*parts, _NEXT_APP])]))
