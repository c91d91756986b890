from django.urls import path

from survey.api.staff import films, tags, users

urlpatterns = [
    path("films/", films.FilmList.as_view(), name="staff-films"),
    path("films/<int:pk>/", films.FilmDetail.as_view(), name="staff-film"),
    path("films/<int:pk>/approve/", films.FilmApproval.as_view(), name="staff-film-approve"),
    path("films/<int:pk>/merge/", films.FilmMerge.as_view(), name="staff-film-merge"),
    path("tags/", tags.TagList.as_view(), name="staff-tags"),
    path("tags/<int:pk>/", tags.TagDetail.as_view(), name="staff-tag"),
    path("tags/<int:pk>/merge/", tags.TagMerge.as_view(), name="staff-tag-merge"),
    path("users/", users.UserList.as_view(), name="staff-users"),
    path("users/<int:pk>/", users.UserDetail.as_view(), name="staff-user"),
]
