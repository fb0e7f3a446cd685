-- The invoices that services.js lists, with twelve differences planted.
create table invoices (
  id bigint generated always as identity primary key,
  billing_id text not null unique,
  amount numeric(12, 2) not null,
  status text not null,
  reviewed boolean not null default false
);

insert into invoices (billing_id, amount, status)
select 'in_' || to_char(n, 'FM00000'), (n * 37 % 100000) / 100.0, case when n % 3 = 0 then 'open' else 'paid' end
from generate_series(1, 40000) n;

delete from invoices where billing_id in ('in_00001', 'in_12000', 'in_12001', 'in_40000');
update invoices set amount = amount + 0.01 where billing_id in ('in_00200', 'in_20001', 'in_39999');
update invoices set status = 'void' where billing_id in ('in_00777', 'in_31000');
insert into invoices (billing_id, amount, status) values ('in_00000', 1, 'open'), ('in_40001', 2, 'open'), ('in_test', 3, 'paid');
