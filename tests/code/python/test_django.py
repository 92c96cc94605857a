SITE = {
    "manage.py": """
        import os
        os.environ.setdefault("DJANGO_SETTINGS_MODULE", "site_.settings")
    """,
    "site_/__init__.py": "",
    "site_/settings.py": 'ROOT_URLCONF = "site_.urls"\nINSTALLED_APPS = ["shop"]\n',
    "site_/urls.py": """
        from django.urls import include, path
        urlpatterns = [path("shop/", include("shop.urls"))]
    """,
    "shop/__init__.py": "",
    "shop/urls.py": """
        from django.urls import path
        from . import views
        urlpatterns = [path("cart/<int:pk>/", views.cart)]
    """,
    "shop/views.py": """
        def cart(request, pk):
            return load(pk)

        def orphan(request):
            return load(1)
    """,
}


def test_views_are_reached_through_the_root_url_configuration(project):
    project.write(SITE)
    assert project.dead() == {"orphan"}
    assert project.surfaces() == {"ANY /shop/cart/<int:pk>"}


def test_a_commented_out_include_serves_nothing(read):
    urls = 'urlpatterns = [\n    # path("shop/", include("shop.urls")),\n]'
    reading = read(SITE | {"site_/urls.py": urls})
    assert reading.unserved == {"ANY /cart/<int:pk>"}
    assert "cart" in reading.dead


def test_class_views_patterns_and_nested_includes(read):
    urls = """
        from django.urls import include, path, re_path
        from . import views
        extra = [path("orphan/", login_required(views.orphan))]
        urlpatterns = [
            re_path(r"^archive/(?P<year>[0-9]{4})/$", views.Archive.as_view()),
            path("a/", include([path("b/", include(extra))])),
        ]
    """
    views = """
        def orphan(request): return load()
        class Archive(ListView):
            def get_queryset(self): return load()
    """
    reading = read(SITE | {"shop/urls.py": urls, "shop/views.py": views})
    assert reading.served == {
        "ANY /shop/archive/<year>": "Archive",
        "ANY /shop/a/b/orphan": "orphan",
    }
    assert reading.dead == set()


def test_rest_framework_routers_and_actions(read):
    urls = """
        from django.urls import include, path
        from rest_framework import routers
        from shop import views
        router = routers.DefaultRouter()
        router.register(r"users", views.UserViewSet)
        urlpatterns = [path("api/", include(router.urls))]
    """
    views = """
        class UserSerializer(serializers.ModelSerializer):
            def validate_email(self, value): return check(value)
        class UserViewSet(viewsets.ModelViewSet):
            serializer_class = UserSerializer
            @action(detail=True, methods=["post"])
            def set_password(self, request, pk=None): return save(pk)
        class GroupViewSet(viewsets.ModelViewSet):
            queryset = load()
    """
    reading = read(SITE | {"shop/urls.py": urls, "shop/views.py": views})
    assert reading.served == {
        "ANY /shop/api/users": "UserViewSet",
        "ANY /shop/api/users/<pk>": "UserViewSet",
        "POST /shop/api/users/<pk>/set_password": "set_password",
    }
    assert reading.dead == {"GroupViewSet"}


def test_what_django_loads_by_convention_or_from_settings(read):
    settings = SITE["site_/settings.py"] + 'MIDDLEWARE = ["shop.timing.Timing"]'
    files = {
        "site_/settings.py": settings,
        "shop/timing.py": "class Timing:\n    def process_view(self, request): note(request)",
        "shop/models.py": "class Order(models.Model):\n    total = models.IntegerField()",
        "shop/apps.py": "class Shop(AppConfig):\n    def ready(self): from . import signals",
        "shop/signals.py": "@receiver(post_save)\ndef saved(sender): note(sender)",
        "shop/management/commands/closepoll.py": """
            class Command(BaseCommand):
                def handle(self, *args, **options): close(options)
        """,
    }
    reading = read(SITE | files)
    assert reading.dead == {"orphan"}
    assert reading.served["closepoll"] == "Command"


def test_middleware_is_listed_in_the_order_of_the_setting(read):
    settings = """
        MIDDLEWARE = [
            "django.middleware.security.SecurityMiddleware",
            # "shop.timing.Disabled",
            "shop.timing.Timing",
        ]
    """
    assert read({"site_/settings.py": settings}).middleware == [
        "django.middleware.security.SecurityMiddleware",
        "shop.timing.Timing",
    ]
