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
