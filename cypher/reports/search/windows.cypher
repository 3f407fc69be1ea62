// The diagnostic windows on $sinks that are open.
MATCH (window:Window {tenant: $tenant}) WHERE window.sink IN $sinks AND window.ends_at > datetime()
RETURN {{decisions/_window_view}} AS window ORDER BY window.ends_at
