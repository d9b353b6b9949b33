function presentFolder() {}
