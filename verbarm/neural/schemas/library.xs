/* PUSH and CLEAR (Shastri et al. 1999, Figures 4 and 5) and the x-schemas that they share.
   The names that are not defined here are in primitives.py. */

*S:push(x;force,dir) (y;m) <1> {
    (lo: locateObject(x,y;)),
    (em: estimateMass(y;m)),
    (ready: (y;force,m)),
    (fh: freeHand(;)),
    (sh: preshapeHand(y;)),
    (ro: reachObj(y;dir)),
    (af: applyForce(y;force,m,dir)),
    (mem: tell push(x)),
    (mv: sense moved(y)),
    (st: settle(y;)),

    ?:push ->| ?:lo,
    +:lo ->| ?:em,
    +:em ->| ?:ready,
    ?:ready ->| ?:fh,
    +:fh ->| ?:sh,
    +:fh ->| ?:ro,
    +:sh ->& ?:af,
    +:ro ->& ?:af,
    +:af ->| ?:mem,
    +:mem ->| +:push,

    /* If the object moved during the reach, wait for it and look again. */
    -:ro ->| ?:mv,
    +:mv ->| ?:st,
    +:st ->| ?:lo,

    -:lo ->| -:push,
    -:fh ->| -:push,
    -:mv ->| -:push,
    -:af ->| -:push
}

*S:locateObject(x,y;) <1> {
    (at: ask at(x,?y)),
    (lo: ask loose(x)),
    ?:locateObject ->| ?:at,  +:at ->| ?:lo,  +:lo ->| +:locateObject,
    -:at ->| -:locateObject,  -:lo ->| -:locateObject
}

*S:applyForce(y;force,m,dir) <1> {
    (ah: applyHand(y;force,m)),
    (ma: moveArm(y;force,m,dir)),
    (sd: setDown(y;)),
    (st: settle(y;)),
    (ag: sense at-goal(y)),
    (lg: letGo(y;)),
    (stood: sense upright(y)),
    (rest: settle(y;)),
    (stands: sense upright(y)),
    ?:applyForce ->| ?:ah,  +:ah ->| ?:ma,  +:ma ->| ?:sd,  +:sd ->| ?:st,  +:st ->| ?:ag,
    +:ag ->| ?:lg,  +:lg ->| ?:rest,

    /* What stood upright in the hand may topple once it is let go. */
    +:ag ->| ?:stood,
    -:stood ->& +:applyForce,  +:rest ->& +:applyForce,
    +:stood ->& ?:stands,  +:rest ->& ?:stands,  +:stands ->| +:applyForce,  -:stands ->| -:applyForce,

    -:ah ->| -:applyForce,  -:ma ->| -:applyForce,  -:ag ->| -:applyForce,  -:lg ->| -:applyForce
}

/* It keeps no count: the world holds its state. The hand is freed first, since an
   interruption may have left a block in it. */
*S:clear(x;) (y;) <1> {
    (fh: freeHand(;)),
    (vc: isItClear(x;)),
    (ft: findTop(x,y;)),
    (pa: putAway(y;)),
    (mem: tell clear(x)),
    (mv: sense moved(y)),
    (st: settle(y;)),

    ?:clear ->| ?:fh,
    +:fh ->| ?:vc,
    +:vc ->| ?:mem,
    +:mem ->| +:clear,
    -:vc ->| ?:ft,
    +:ft ->| ?:pa,
    +:pa ->| ?:clear,

    /* If the block moved from under the hand, wait for it and start from what is then seen. */
    -:pa ->| ?:mv,
    +:mv ->| ?:st,
    +:st ->| ?:clear,

    -:fh ->| -:clear,
    -:ft ->| -:clear,
    -:mv ->| -:clear
}

*S:isItClear(x;) <1> {
    (q: ask bare(x)),
    ?:isItClear ->| ?:q,  +:q ->| +:isItClear,  -:q ->| -:isItClear
}

*S:findTop(x,y;) <1> {
    (q: ask top(x,?y)),
    ?:findTop ->| ?:q,  +:q ->| +:findTop,  -:q ->| -:findTop
}

*S:putAway(y;) <1> {
    (sm: sense small(y)),
    (sh: preshapeHand(y;)),
    (ro: reachToLift(y;)),
    (gr: grip(y;)),
    (up: raise(y;)),
    (pd: putDown(y;)),
    ?:putAway ->| ?:sm,  +:sm ->| ?:sh,  +:sm ->| ?:ro,  +:sh ->& ?:gr,  +:ro ->& ?:gr,
    +:gr ->| ?:up,  +:up ->| ?:pd,  +:pd ->| +:putAway,
    -:sm ->| -:putAway,  -:ro ->| -:putAway,  -:gr ->| -:putAway,  -:up ->| -:putAway,  -:pd ->| -:putAway
}

*S:putDown(y;) <1> {
    (ca: carry(y;)),
    (lo: lower(y;)),
    (lg: letGo(y;)),
    (st: settle(y;)),
    (mem: tell put-away(y)),
    ?:putDown ->| ?:ca,  +:ca ->| ?:lo,  +:lo ->| ?:lg,  +:lg ->| ?:st,  +:st ->| ?:mem,  +:mem ->| +:putDown,
    -:ca ->| -:putDown,  -:lo ->| -:putDown,  -:lg ->| -:putDown
}

*S:freeHand(;) (h;) <1> {
    (q: ask holding(?h)),
    (al: sense aloft(h)),
    (pd: putDown(h;)),
    (sd: setDown(h;)),
    (lg: letGo(h;)),
    ?:freeHand ->| ?:q,  -:q ->| +:freeHand,  +:q ->| ?:al,
    +:al ->| ?:pd,  +:pd ->| +:freeHand,  -:pd ->| -:freeHand,
    -:al ->| ?:sd,  +:sd ->| ?:lg,  +:lg ->| +:freeHand,  -:lg ->| -:freeHand
}

*S:letGo(y;) <1> {
    (re: release(y;)),
    (wi: withdraw(y;)),
    ?:letGo ->| ?:re,  +:re ->| ?:wi,  +:wi ->| +:letGo,  -:re ->| -:letGo,  -:wi ->| -:letGo
}
