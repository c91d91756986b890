from survey.views.films import survey as tag
