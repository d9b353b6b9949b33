package restage.spark;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.catalyst.FunctionIdentifier;
import org.apache.spark.sql.catalyst.analysis.FunctionRegistry$;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.CreateNamedStruct;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.GetArrayItem;
import org.apache.spark.sql.catalyst.expressions.GetStructField;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.RuntimeReplaceable;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import scala.Option;
import scala.collection.immutable.Seq;

/** One of restage's typed expression trees, evaluated by Spark SQL's own functions of the same names. */
final class Formula implements Serializable {
    private static final long serialVersionUID = 1;
    private static final int MOST_VARIABLES = 3;
    /** All of restage's integers have 64 bits. From these positions on, Spark's functions want 32. */
    private static final Map<String, Integer> FIRST_NARROW_ARGUMENT = Map.ofEntries(
        Map.entry("substring", 1), Map.entry("left", 1), Map.entry("right", 1), Map.entry("repeat", 1),
        Map.entry("lpad", 1), Map.entry("rpad", 1), Map.entry("split", 2), Map.entry("split_part", 2),
        Map.entry("regexp_extract", 2), Map.entry("slice", 1), Map.entry("element_at", 1),
        Map.entry("try_element_at", 1), Map.entry("subscript", 1), Map.entry("round", 1),
        Map.entry("floor", 1), Map.entry("ceil", 1));

    private final BitSet usedVariables = new BitSet();
    @SuppressWarnings("serial") // every kind of Expression is a case class
    private final Expression expression;
    /** Each call of rand() is one more variable, so that restage's generator draws it and not Spark's. */
    private final ArrayList<Long> randomSites = new ArrayList<>();

    private Formula(JsonNode tree) {
        expression = translate(tree);
    }

    /** Null for a tree that is left out. */
    static Formula of(JsonNode tree) {
        return tree == null ? null : new Formula(tree);
    }

    Object evaluate(Draws random, Object... variables) {
        Object[] row = new Object[MOST_VARIABLES + randomSites.size()];
        usedVariables.stream().forEach(i -> row[i] = Values.toCatalyst(variables[i]));
        long record = randomSites.isEmpty() ? 0 : random.nextRecord();
        for (int i = 0; i < randomSites.size(); i++) {
            row[MOST_VARIABLES + i] = Draws.draw(record, randomSites.get(i));
        }
        return Values.fromCatalyst(expression.eval(new GenericInternalRow(row)), expression.dataType());
    }

    private Expression translate(JsonNode node) {
        String name = node.get("name").asText();
        DataType type = Values.typeOf(node.get("type"));
        List<Expression> arguments = new ArrayList<>();
        for (JsonNode child : node.path("arguments")) {
            Expression argument = translate(child);
            boolean narrow = arguments.size() >= FIRST_NARROW_ARGUMENT.getOrDefault(name, Integer.MAX_VALUE);
            arguments.add(narrow && argument.dataType() == DataTypes.LongType ? cast(argument, DataTypes.IntegerType)
                                                                              : argument);
        }
        return cast(apply(name, arguments, type, node), type);
    }

    private Expression apply(String name, List<Expression> arguments, DataType type, JsonNode node) {
        int position = node.path("position").asInt();
        switch (name) {
            case "literal":
                return new Literal(Values.toCatalyst(Values.fromJson(node.get("value"), type)), type);
            case "variable":
                usedVariables.set(position);
                return new BoundReference(position, type, true);
            case "rand":
                randomSites.add(Draws.site(position, node.path("arguments").path(0).path("value").asLong()));
                return new BoundReference(MOST_VARIABLES + randomSites.size() - 1, type, false);
            case "cast":
                return arguments.get(0);
            case "field":
                return new GetStructField(arguments.get(0), position, Option.empty());
            case "tuple":
                return tuple(arguments);
            case "subscript":
                return new GetArrayItem(arguments.get(0), arguments.get(1), true);
            case "!=":
                return call("not", List.of(call("=", arguments)));
            case "nullif":
                return call("if", List.of(call("=", arguments), new Literal(null, type), arguments.get(0)));
            case "floor", "ceil":
                if (arguments.size() > 1) { // the decimal that Spark's analyzer would make
                    boolean whole = type == DataTypes.LongType;
                    arguments.set(0, cast(arguments.get(0), DataTypes.createDecimalType(whole ? 20 : 30, whole ? 0 : 15)));
                }
                return call(name, arguments);
            case "array_join":
                arguments.set(0, cast(arguments.get(0), DataTypes.createArrayType(DataTypes.StringType)));
                return call(name, arguments);
            default:
                return call(name, arguments);
        }
    }

    private static Expression tuple(List<Expression> fields) {
        List<Expression> named = new ArrayList<>();
        for (Expression field : fields) {
            named.add(new Literal(Values.toCatalyst("_" + (named.size() / 2 + 1)), DataTypes.StringType));
            named.add(field);
        }
        return new CreateNamedStruct(sequence(named));
    }

    private static Expression call(String name, List<Expression> arguments) {
        Object function = FunctionRegistry$.MODULE$.builtin().lookupFunction(new FunctionIdentifier(name),
                                                                             sequence(arguments));
        return replaced((Expression) function);
    }

    /** Some functions are only shorthands, which Spark's optimizer would expand. */
    private static Expression replaced(Expression expression) {
        return expression instanceof RuntimeReplaceable shorthand ? replaced(shorthand.replacement())
                                                                  : expression.mapChildren(Formula::replaced);
    }

    private static Expression cast(Expression from, DataType to) {
        return from.dataType().sameType(to) ? from : new Cast(from, to, Option.apply("UTC"));
    }

    private static Seq<Expression> sequence(List<Expression> items) {
        return Scala.toScala(items);
    }
}
