// The costs of the chosen event and threads. They follow the rules of CallTree and CallGraph.
/* exported View */

// One side of a comparison, or all there is. Its amounts are either numbers or big integers.
class Side {
  constructor(profile, {nodes, threads, amounts}, isChosen) {
    const {size, parent} = profile.tree;
    this.profile = profile;
    this.Amounts = amounts.constructor;
    this.zero = new this.Amounts(1)[0];
    const self = new this.Amounts(size);
    for (let i = 0; i < nodes.length; ++i) {
      if (isChosen[threads[i]]) self[nodes[i]] += amounts[i];
    }
    const total = self.slice();
    for (let node = size - 1; node > 0; --node) total[parent[node]] += total[node];
    Object.assign(this, {self, total});
  }

  perFunction() {
    return new this.Amounts(this.profile.functions.length);
  }

  functionCosts() {
    const {size, func, isOutermost} = this.profile.tree;
    const [self, children] = [this.perFunction(), this.perFunction()];
    for (let node = 1; node < size; ++node) {
      self[func[node]] += this.self[node];
      if (isOutermost[node]) children[func[node]] += this.total[node];
    }
    return {self, children};
  }

  // A call costs as much as the stacks that hold it, however often they do.
  callCosts(number) {
    const {size, func, parent, end} = this.profile.tree;
    const [callers, callees] = [this.perFunction(), this.perFunction()];
    const [callerEnds, calleeEnds] = [new Uint32Array(callers.length), new Uint32Array(callees.length)];
    const charge = (costs, chargedUntil, other, node) => {
      if (node < chargedUntil[other]) return;
      costs[other] += this.total[node];
      chargedUntil[other] = end[node];
    };
    for (let node = 1; node < size; ++node) {
      if (parent[node] === 0) continue;
      if (func[node] === number) charge(callers, callerEnds, func[parent[node]], node);
      if (func[parent[node]] === number) charge(callees, calleeEnds, func[node], node);
    }
    return {callers, callees};
  }

  // The cost of the stacks that pass through a matched function.
  matchedCost(isMatched) {
    const {size, func, end} = this.profile.tree;
    let cost = this.zero;
    for (let node = 1; node < size; node = isMatched[func[node]] ? end[node] : node + 1) {
      if (isMatched[func[node]]) cost += this.total[node];
    }
    return cost;
  }
}

class View {
  // `isChosen` has a flag per thread.
  constructor(profile, event, isChosen) {
    this.profile = profile;
    this.event = event;
    this.now = new Side(profile, event.costs, isChosen);
    this.before = event.baseline && new Side(profile, event.baseline, isChosen);
    this.showsChange = Boolean(this.before) || event.costs.amounts.some((amount) => amount < 0);
    this.sizes = this.showsChange ? this.changeSizes() : this.now.total;
  }

  // The width of a stack in the graph is that of its larger side, so that what vanished still shows.
  selfSize(node) {
    return Math.max(Math.abs(Number(this.now.self[node])), this.before ? Math.abs(Number(this.before.self[node])) : 0);
  }

  changeSizes() {
    const {size, parent} = this.profile.tree;
    const sizes = new Float64Array(size);
    for (let node = size - 1; node > 0; --node) {
      sizes[node] += this.selfSize(node);
      sizes[parent[node]] += sizes[node];
    }
    return sizes;
  }

  // What `measure` gives for each side.
  both(measure) {
    return {now: measure(this.now), before: this.before ? measure(this.before) : undefined};
  }
}
