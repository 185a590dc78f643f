"""The models that restore case, behind one interface."""
