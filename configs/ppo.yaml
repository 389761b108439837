rules: four_player
minutes: 10
