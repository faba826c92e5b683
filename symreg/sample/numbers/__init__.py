"""Numbers that know how exact they are: rationals, balls, series and polynomials."""
