package io.pagekeel.internal.activities.tables.apply;

import static java.util.Objects.requireNonNull;

import com.google.common.graph.GraphBuilder;
import com.google.common.graph.Graphs;
import com.google.common.graph.MutableGraph;
import com.google.common.graph.Traverser;
import io.pagekeel.internal.postgres.catalogue.ForeignKey;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The order that the target's foreign keys put some tables in. */
public final class ForeignKeyGraph {
  /** An edge leads from a child to its parent. */
  private final MutableGraph<String> graph = GraphBuilder.directed().allowsSelfLoops(true).build();

  public ForeignKeyGraph(List<String> tables, List<ForeignKey> keys) {
    tables.forEach(graph::addNode);
    for (ForeignKey key : keys) {
      if (graph.nodes().contains(key.child()) && graph.nodes().contains(key.parent())) {
        graph.putEdge(key.child(), key.parent());
      }
    }
  }

  /** Adds a tie that the target does not have. */
  public void link(String child, String parent) {
    graph.putEdge(child, parent);
  }

  /** Each is one table, or several that point to each other. Parents come first. */
  public List<List<String>> units() {
    Map<String, Integer> reach = new HashMap<>();
    Set<String> placed = new HashSet<>();
    List<List<String>> units = new ArrayList<>();
    for (String table : graph.nodes()) {
      if (placed.contains(table)) {
        continue;
      }
      Set<String> ancestors = Graphs.reachableNodes(graph, table);
      List<String> unit =
          Graphs.reachableNodes(Graphs.transpose(graph), table).stream()
              .filter(ancestors::contains)
              .toList();
      placed.addAll(unit);
      units.add(unit);
      reach.put(unit.get(0), ancestors.size());
    }
    // A child reaches all that its parent does, and itself.
    units.sort(Comparator.comparing(unit -> requireNonNull(reach.get(unit.get(0)))));
    return units;
  }

  /** The units that have several tables. */
  public List<List<String>> cycles() {
    return units().stream().filter(unit -> unit.size() > 1).toList();
  }

  public Set<String> parentsOf(String table) {
    return graph.successors(table);
  }

  /** The sets of tables that foreign keys connect, each with its parents first. */
  public List<List<String>> families() {
    Traverser<String> relatives = Traverser.forGraph(graph::adjacentNodes);
    Map<String, List<String>> familyOf = new HashMap<>();
    List<List<String>> families = new ArrayList<>();
    for (String table : units().stream().flatMap(List::stream).toList()) {
      if (!familyOf.containsKey(table)) {
        List<String> family = new ArrayList<>();
        families.add(family);
        relatives.breadthFirst(table).forEach(relative -> familyOf.put(relative, family));
      }
      requireNonNull(familyOf.get(table)).add(table);
    }
    return families;
  }
}
