package scalar

import (
	"github.com/weirflow/weir/internal/lang/sqlselect"
	"github.com/weirflow/weir/sdk/record"
)

func logicFunctions() map[string]function {
	return map[string]function{
		"=":  comparison(func(order int) bool { return order == 0 }),
		"<>": comparison(func(order int) bool { return order != 0 }),
		"<":  comparison(func(order int) bool { return order < 0 }),
		"<=": comparison(func(order int) bool { return order <= 0 }),
		">":  comparison(func(order int) bool { return order > 0 }),
		">=": comparison(func(order int) bool { return order >= 0 }),

		"AND": connective(false),
		"OR":  connective(true),
		"NOT": {least: 1, most: 1, body: func(args []value) (value, error) {
			v, err := AsBool(args[0])
			return truth(!v.Bool(), !isNull(v)), err
		}},

		"IS NULL":  takingNull(1, 1, func(args []value) (value, error) { return record.Bool(isNull(args[0])), nil }),
		"IS TRUE":  isExactly(true),
		"IS FALSE": isExactly(false),
		"IS DISTINCT FROM": takingNull(2, 2, func(args []value) (value, error) {
			order, known, err := compare(args[0], args[1])
			return record.Bool(order != 0 || !known && (!isNull(args[0]) || !isNull(args[1]))), err
		}),
		"BETWEEN":           takingNull(3, 3, between),
		"BETWEEN SYMMETRIC": {least: 3, most: 3, body: betweenEither},
		"IN":                {least: 2, most: many, lazy: inList},

		"CASE":     {least: 3, most: many, lazy: searchedCase},
		"CASE OF":  {least: 4, most: many, lazy: simpleCase},
		"COALESCE": {least: 1, most: many, lazy: coalesce},
		"NULLIF": takingNull(2, 2, func(args []value) (value, error) {
			// NULLIF(x, '') is written for a field that is a number where it is not blank.
			if isBlank(args[1]) && args[0].Kind() != record.KindString {
				return args[0], nil
			}
			order, known, err := compare(args[0], args[1])
			if known && order == 0 {
				return null, nil
			}
			return args[0], err
		}),
	}
}

func truth(holds, known bool) value {
	if !known {
		return null
	}
	return record.Bool(holds)
}

func comparison(holds func(order int) bool) function {
	return function{least: 2, most: 2, body: func(args []value) (value, error) {
		order, known, err := compare(args[0], args[1])
		return truth(holds(order), known), err
	}}
}

func condition(arg Operand, row *Row, place placer) (value, error) {
	v, err := arg.Eval(row)
	if err != nil {
		return null, err
	}
	v, err = AsBool(v)
	return v, place(err)
}

// connective goes from left to right and stops at the value that decides, so one test can guard the next.
func connective(decides bool) function {
	return function{least: 2, most: many, lazy: func(_ *sqlselect.Expr, args []Operand, place placer) (Func, error) {
		return func(row *Row) (value, error) {
			known := true
			for _, arg := range args {
				v, err := condition(arg, row, place)
				if err != nil || !isNull(v) && v.Bool() == decides {
					return v, err
				}
				known = known && !isNull(v)
			}
			return truth(!decides, known), nil
		}, nil
	}}
}

func isExactly(wanted bool) function {
	return takingNull(1, 1, func(args []value) (value, error) {
		v, err := AsBool(args[0])
		return record.Bool(!isNull(v) && v.Bool() == wanted), err
	})
}

func between(args []value) (value, error) {
	low, lowKnown, err := compare(args[0], args[1])
	if err != nil || low < 0 {
		return record.Bool(false), err
	}
	high, highKnown, err := compare(args[0], args[2])
	return truth(high <= 0, high > 0 || lowKnown && highKnown), err
}

func betweenEither(args []value) (value, error) {
	if v, err := between(args); err != nil || v.Bool() {
		return v, err
	}
	return between([]value{args[0], args[2], args[1]})
}

func inList(_ *sqlselect.Expr, args []Operand, place placer) (Func, error) {
	return func(row *Row) (value, error) {
		sought, err := args[0].Eval(row)
		if err != nil {
			return null, err
		}
		allKnown := true
		for _, arg := range args[1:] {
			candidate, err := arg.Eval(row)
			if err != nil {
				return null, err
			}
			order, known, err := compare(sought, candidate)
			if err != nil || known && order == 0 {
				return record.Bool(true), place(err)
			}
			allKnown = allKnown && known
		}
		return truth(false, allKnown), nil
	}, nil
}

func searchedCase(_ *sqlselect.Expr, args []Operand, place placer) (Func, error) {
	return func(row *Row) (value, error) {
		rest := args
		for ; len(rest) > 1; rest = rest[2:] {
			if v, err := condition(rest[0], row, place); err != nil {
				return null, err
			} else if v.Bool() {
				return rest[1].Eval(row)
			}
		}
		return rest[0].Eval(row)
	}, nil
}

func simpleCase(_ *sqlselect.Expr, args []Operand, place placer) (Func, error) {
	return func(row *Row) (value, error) {
		subject, err := args[0].Eval(row)
		if err != nil {
			return null, err
		}
		rest := args[1:]
		for ; len(rest) > 1; rest = rest[2:] {
			candidates, err := rest[0].Eval(row)
			if err != nil {
				return null, err
			}
			for _, candidate := range candidates.Array() {
				if order, known, err := compare(subject, candidate); err != nil {
					return null, place(err)
				} else if known && order == 0 {
					return rest[1].Eval(row)
				}
			}
		}
		return rest[0].Eval(row)
	}, nil
}

func coalesce(_ *sqlselect.Expr, args []Operand, _ placer) (Func, error) {
	return func(row *Row) (value, error) {
		for _, arg := range args {
			if v, err := arg.Eval(row); err != nil || !isNull(v) {
				return v, err
			}
		}
		return null, nil
	}, nil
}
