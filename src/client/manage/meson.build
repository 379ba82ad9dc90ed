client_sources += files('data_loss.c', 'ending.c', 'lifetime.c', 'manage.c')
