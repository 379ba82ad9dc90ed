[layout]
new-tab --sandbox default@local --name shown -- -t no/no
