"""A package, so that its server stops once its tests are done."""
