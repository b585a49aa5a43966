-- Queries for DuckDB, started in the folder that `cardspeak export --format parquet` wrote.

-- All-in EV in cash games: the result, and what it would be with each all-in paid at its equity.
SELECT site, player, currency, play_money, count(all_in_equity) AS all_ins,
       sum(net) AS net, round(sum(coalesce(expected_net, net)), 2) AS all_in_ev
FROM 'players/*.parquet' JOIN 'hands/*.parquet' USING (hand_id)
WHERE status = 'settled' AND NOT conflict AND tournament IS NULL AND net IS NOT NULL
GROUP BY ALL ORDER BY site, currency, all_in_ev DESC, player;

-- VPIP and PFR, over the hands in which the player had a decision before the flop.
SELECT site, player, count(*) AS hands,
       round(100 * avg(paid::INT), 1) AS vpip, round(100 * avg(raised::INT), 1) AS pfr
FROM (
    SELECT hand_id, player,
           bool_or(action IN ('call', 'bet', 'raise')) AS paid,
           bool_or(action IN ('bet', 'raise')) AS raised
    FROM 'actions/*.parquet'
    WHERE street = 'preflop' AND action IN ('fold', 'check', 'call', 'bet', 'raise')
    GROUP BY ALL
) JOIN 'hands/*.parquet' USING (hand_id)
WHERE status = 'settled' AND NOT conflict
GROUP BY ALL ORDER BY site, player;

-- 3-bet, over the decisions before the flop that faced exactly one raise.
SELECT site, player, count(*) AS chances, round(100 * avg((action = 'raise')::INT), 1) AS three_bet
FROM (
    SELECT hand_id, player, action,
           count(*) FILTER (action IN ('bet', 'raise')) OVER (
               PARTITION BY hand_id ORDER BY step ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING
           ) AS raises
    FROM 'actions/*.parquet'
    WHERE street = 'preflop' AND action IN ('fold', 'check', 'call', 'bet', 'raise')
) JOIN 'hands/*.parquet' USING (hand_id)
WHERE raises = 1 AND status = 'settled' AND NOT conflict
GROUP BY ALL ORDER BY site, player;

-- Rake by stake.
SELECT site, currency, play_money, small_blind, big_blind, count(*) AS hands, sum(taken) AS taken,
       round(100 * sum(taken) / sum(pot), 2) AS percent_of_pots
FROM 'hands/*.parquet'
WHERE status = 'settled' AND NOT conflict AND tournament IS NULL AND pot > 0 AND taken IS NOT NULL
GROUP BY ALL ORDER BY site, currency, big_blind, small_blind;

-- Money owed to each player, and the hands to cite. In a tournament, the amounts are its chips.
SELECT site, player, currency, play_money, tournament, sum(owed) AS owed,
       list(hand ORDER BY hand) AS hands
FROM 'players/*.parquet' JOIN 'hands/*.parquet' USING (hand_id)
WHERE owed != 0 AND NOT conflict
GROUP BY ALL ORDER BY owed DESC, player;

-- 十三支 points between each two players.
SELECT site, least(player, opponent) AS one, greatest(player, opponent) AS other, count(*) AS hands,
       sum(if(player < opponent, total, -total)) AS points_to_one
FROM 'thirteen_pairs/*.parquet' JOIN 'hands/*.parquet' USING (hand_id)
WHERE NOT conflict
GROUP BY ALL ORDER BY site, one, other;
