"""Serves Django's admin for a small library on 127.0.0.1:PORT, with a new database in a temporary folder."""

import sys
import tempfile
from socketserver import ThreadingMixIn
from wsgiref.simple_server import WSGIServer, make_server

import django
from django.apps import AppConfig, apps
from django.conf import settings
from django.db import connection, models


class Library(AppConfig):
    name = "__main__"
    label = "library"
    verbose_name = "Library"


settings.configure(
    SECRET_KEY="only-for-this-example",
    ALLOWED_HOSTS=["127.0.0.1", "localhost"],
    ROOT_URLCONF="__main__",
    STATIC_URL="/static/",
    DEFAULT_AUTO_FIELD="django.db.models.AutoField",
    DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": f"{tempfile.mkdtemp()}/library.db"}},
    # The default hasher takes half a second for each login.
    PASSWORD_HASHERS=["django.contrib.auth.hashers.MD5PasswordHasher"],
    INSTALLED_APPS=[
        *(f"django.contrib.{app}" for app in ("admin", "auth", "contenttypes", "sessions", "messages", "staticfiles")),
        "__main__.Library",
    ],
    MIDDLEWARE=[
        "django.contrib.sessions.middleware.SessionMiddleware",
        "django.middleware.common.CommonMiddleware",
        "django.middleware.csrf.CsrfViewMiddleware",
        "django.contrib.auth.middleware.AuthenticationMiddleware",
        "django.contrib.messages.middleware.MessageMiddleware",
    ],
    TEMPLATES=[
        {
            "BACKEND": "django.template.backends.django.DjangoTemplates",
            "APP_DIRS": True,
            "OPTIONS": {
                "context_processors": [
                    "django.template.context_processors.request",
                    "django.contrib.auth.context_processors.auth",
                    "django.contrib.messages.context_processors.messages",
                ]
            },
        }
    ],
)
django.setup()

# These need the settings above.
from django.contrib import admin  # noqa: E402
from django.contrib.auth.models import User  # noqa: E402
from django.contrib.staticfiles.handlers import StaticFilesHandler  # noqa: E402
from django.core.handlers.wsgi import WSGIHandler  # noqa: E402
from django.urls import path  # noqa: E402


class Book(models.Model):
    title = models.CharField(max_length=100, unique=True)
    shelf = models.CharField(max_length=20)
    copies = models.PositiveIntegerField(default=1)

    class Meta:
        app_label = "library"
        ordering = ["title"]

    def __str__(self) -> str:
        return str(self.title)


class Server(ThreadingMixIn, WSGIServer):
    daemon_threads = True
    request_queue_size = 64


admin.site.register(Book, list_display=["title", "shelf", "copies"], search_fields=["title"])
urlpatterns = [path("admin/", admin.site.urls)]

with connection.schema_editor() as editor:
    for model in apps.get_models():
        editor.create_model(model)
User.objects.create_superuser("admin", password="reading-room-demo")
for title, shelf in [("Dracula", "A1"), ("Emma", "B2"), ("Ivanhoe", "B3"), ("Middlemarch", "C1")]:
    Book.objects.create(title=title, shelf=shelf, copies=2)

make_server("127.0.0.1", int(sys.argv[1]), StaticFilesHandler(WSGIHandler()), Server).serve_forever()
